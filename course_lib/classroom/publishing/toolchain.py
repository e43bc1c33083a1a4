"""Find Quarto and KaTeX, and run Quarto."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from course_lib.classroom.errors import CourseError

HOW_TO_INSTALL = """Both come from conda-forge:

    conda create -n publish -c conda-forge quarto katex
    conda activate publish

mamba and micromamba take the same words. Putting the environment's bin folder on PATH works too."""


@dataclass(frozen=True)
class Toolchain:
    quarto: Path
    katex: Path  # the folder that holds katex.min.js

    @classmethod
    def find(cls) -> "Toolchain":
        quarto, katex = shutil.which("quarto"), _katex_folder()
        if not quarto or not katex:
            missing = [name for name, found in (("Quarto", quarto), ("KaTeX", katex)) if not found]
            raise CourseError(f"Cannot find {' or '.join(missing)} on PATH. {HOW_TO_INSTALL}")
        return cls(Path(quarto).resolve(), katex)

    def render(self, project: Path) -> None:
        done = subprocess.run(
            [self.quarto, "render", "--no-execute"],
            cwd=project,
            env={**os.environ, **self._activation(), "NO_COLOR": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode:
            raise CourseError(f"Quarto failed:\n{done.stderr[-3000:]}")

    def _activation(self) -> dict[str, str]:
        """The variables that activating its conda environment would give Quarto."""
        script = self.quarto.parents[1] / "etc" / "conda" / "activate.d" / "quarto.sh"
        if os.name == "nt" or not script.is_file():
            return {}
        text = script.read_text(encoding="utf-8")
        return dict(re.findall(r"""export (QUARTO_\w+)=["']?([^"'\n]*)""", text))


def _katex_folder() -> Path | None:
    if not (command := shutil.which("katex")):
        return None
    # The command is a link into the npm package, or on Windows a script beside node_modules.
    home = Path(command).resolve().parent
    folders = (home / "dist", home / "node_modules" / "katex" / "dist")
    return next((folder for folder in folders if (folder / "katex.min.js").is_file()), None)
