#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image. The course is installed outside
# /autograder, because submissions need the library and must not see that folder.
set -euo pipefail
umask 022

if ! python3 -c "import ensurepip" 2> /dev/null; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y python3-venv
fi
python3 -m venv /opt/course/uv
/opt/course/uv/bin/pip install uv
export PATH="/opt/course/uv/bin:$PATH"

export UV_PYTHON_INSTALL_DIR=/opt/course/python
cd /autograder/source/course
uv venv --python ">=3.11,<3.14" /opt/course/env
uv pip install --python /opt/course/env --compile-bytecode --link-mode copy .
cd /
/opt/course/env/bin/python -c \
    "from course_lib.classroom.running.caches import fill_image; fill_image()"
