# conda env create && conda activate tree-ensembles && course start
name: tree-ensembles
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - ipywidgets>=8.1
  - matplotlib-base>=3.10
  - numba>=0.62,<0.69
  - numpy>=2.2
  - pandas>=2.2
  - platformdirs>=4
  - scikit-learn>=1.8
  - shap>=0.50
  - tqdm>=4.66
  # For `course publish`
  - katex
  - quarto
  # For `pytest`
  - distributed>=2025.1
  - hatchling>=1.27
  - nbval>=0.11
  - polars>=1.20
  - pyarrow>=17
  - pytest>=8.3
  - pytest-xdist>=3.8
  - pip
  - pip:
      - jupyterlab>=4.7  # earlier ones open a link to the glossary at its top
      - mapie>=1.0
      - playwright>=1.50
      - quantile-forest>=1.4
      # The course, with the rest of pyproject.toml's list. pip would overwrite conda's XGBoost.
      - --editable .
