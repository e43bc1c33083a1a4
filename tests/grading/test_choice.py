"""Which confinement is chosen, what is said when there is none, and what goes into the image."""

import importlib.metadata
import shutil
import sys

import pytest

from course_lib.classroom.errors import CourseError
from course_lib.classroom.running import confinement as confining
from course_lib.classroom.running import image
from course_lib.classroom.running.choice import choose_confinement

BLOCKED = "echo 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted' >&2; exit 1"
NO_ENGINE = "[ $1 = --version ] && exit; echo 'Cannot connect to the Docker daemon' >&2; exit 1"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Make these scripts the only programs on the machine."""
    if sys.platform == "win32":
        pytest.skip("the stand-ins are shell scripts")
    monkeypatch.setenv("PATH", str(tmp_path))

    def write(**scripts):
        for name, script in scripts.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n", encoding="utf-8")
            (tmp_path / name).chmod(0o755)

    return write


@pytest.mark.parametrize(
    ("programs", "chosen"),
    [
        ({"bwrap": "", "podman": "", "docker": ""}, "bubblewrap"),
        ({"bwrap": BLOCKED, "docker": ""}, "docker"),
        ({"podman": "", "docker": NO_ENGINE}, "podman"),
        ({"podman": "exit 125", "docker": ""}, "docker"),
    ],
)
def test_the_first_that_works_is_chosen(install, programs, chosen):
    install(**programs)
    assert choose_confinement([]).name == chosen


def test_a_docker_client_with_no_engine_counts_as_absent(install):
    install(docker=NO_ENGINE)
    with pytest.raises(CourseError, match=r"(?s)no engine \(Cannot connect.*Docker Desktop"):
        choose_confinement([])


@pytest.mark.parametrize(
    ("switch", "remedy"), [(b"1\n", "bwrap-userns-restrict"), (b"0\n", "max_user_namespaces")]
)
def test_a_blocked_bubblewrap_gets_its_own_remedy(install, tmp_path, monkeypatch, switch, remedy):
    install(bwrap=BLOCKED)
    monkeypatch.setattr(confining, "APPARMOR_SWITCH", tmp_path / "switch")
    (tmp_path / "switch").write_bytes(switch)
    with pytest.raises(CourseError, match=f"(?s)RTM_NEWADDR.*{remedy}") as refusal:
        choose_confinement([])
    assert "bubblewrap is not installed" not in str(refusal.value)


def test_a_failed_build_gives_the_builders_words_and_leaves_no_marks(install, classroom):
    install(docker="[ $1 = ps ] && exit; echo 'no route to the registry'; exit 1")
    classroom.add({"ana.ipynb": (classroom.solutions / "01_toy.ipynb").read_bytes()})
    with pytest.raises(CourseError, match="(?s)no route to the registry.*COURSE_BASE_IMAGE"):
        classroom.grade(unconfined=False)
    assert not (classroom.out / "gradebook.csv").exists()


def test_the_image_gets_the_library_and_this_machines_versions_and_nothing_else():
    files = image.ingredients()
    tops = {name.split("/")[0] for name in files}
    assert tops == {"course_lib", "Dockerfile", "requirements.in", "versions.txt"}
    versions = dict(line.split("==") for line in files["versions.txt"].decode().splitlines())
    for name in ("numpy", "scikit-learn", "llvmlite"):  # the last is needed only through numba
        assert versions[name] == importlib.metadata.version(name)
    assert "pytest" not in versions and b"extra" not in files["requirements.in"]


def test_the_images_name_changes_with_its_base_dependencies_and_library(
    install, tmp_path, monkeypatch
):
    install(docker="")
    (library := tmp_path / "course_lib").mkdir()
    monkeypatch.setattr(image, "LIBRARY", library)
    monkeypatch.setattr(importlib.metadata, "requires", lambda project: ["numpy"])
    names = [image.built_image(shutil.which("docker")) for _ in range(2)]
    for change in (
        lambda: monkeypatch.setenv("COURSE_BASE_IMAGE", "another"),
        lambda: monkeypatch.setattr(importlib.metadata, "requires", lambda project: ["tqdm"]),
        (library / "new.py").touch,
    ):
        change()
        names.append(image.built_image(shutil.which("docker")))
    assert names[0] == names[1] and len(set(names)) == 4
