"""A submission's compiled code is made for this engine and this processor, before it starts."""

import os
import subprocess
from pathlib import Path

import pytest
from llvmlite import binding

from course_lib.classroom.running import caches


@pytest.fixture
def compilations(tmp_path, monkeypatch):
    """The environment of each run of the compiler, which is left out to save its time."""
    environments = []

    def record(command, env, **options):
        environments.append(env)
        Path(command[-1]).mkdir(parents=True)
        return subprocess.CompletedProcess(command, 0)

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(caches.subprocess, "run", record)
    return environments


def test_another_processor_gets_caches_of_its_own(compilations, monkeypatch):
    ours = caches.warm_caches()
    assert (caches.warm_caches(), len(compilations)) == (ours, 1)
    monkeypatch.setattr(binding, "get_host_cpu_name", lambda: "another")
    theirs = caches.warm_caches()
    monkeypatch.setattr(binding, "get_host_cpu_features", lambda: binding.FeatureMap(new=True))
    assert len({ours, theirs, caches.warm_caches()}) == len(compilations) == 3


def test_the_instructors_compiler_settings_are_left_out(compilations, monkeypatch):
    monkeypatch.setenv("NUMBA_CPU_NAME", "generic")
    caches.warm_caches()
    assert [name for name in compilations[0] if name.startswith("NUMBA_")] == ["NUMBA_CACHE_DIR"]


def test_a_change_to_the_engine_compiles_again(compilations, tmp_path, monkeypatch):
    loops = tmp_path / "loops.py"
    loops.touch()
    monkeypatch.setattr(caches, "source_files", lambda: [loops])
    before = caches.warm_caches()
    os.utime(loops, (0, 0))
    assert caches.warm_caches() != before
