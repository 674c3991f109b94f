"""The package installs outside the checkout, and the programs in the manual run."""

import os
import re
import shutil
import sys

import pytest
from servers import run
from support import PACKAGE, ROOT, code_blocks, readme_section, section

OFFLINE = ["--no-index", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check"]


def check_examples(python, markdown, db, directory, **environment):
    """A program states what it prints as in `print(1)  # 1: any remark`."""
    db.run(code_blocks(markdown, "sql")[0])
    program = "".join(code_blocks(markdown, "python"))
    stated = re.findall(r"print\(.*\)  # ([^:\n]+)", program)
    printed = run(python, "-c", program, cwd=directory,
                  env=os.environ | db.environment | environment)
    assert stated and printed.splitlines() == stated


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_install(source, db, tmp_path):
    repository, python = tmp_path / "repository", tmp_path / "venv/bin/python"
    shutil.copytree(PACKAGE, repository / "clients/python")
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", tmp_path / "venv")

    if source == "wheel":
        run(python, "-m", "pip", "wheel", *OFFLINE, "--no-deps", "--wheel-dir", tmp_path,
            repository / "clients/python")
        (requirement,) = tmp_path.glob("*.whl")
    else:
        git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@invalid"]
        for command in ["init"], ["add", "."], ["commit", "--message=Test"]:
            run(*git, *command)
        requirement = f"git+file://{repository}#subdirectory=clients/python"
    run(python, "-m", "pip", "install", *OFFLINE, requirement)
    shutil.rmtree(repository)

    assert list(tmp_path.glob("venv/lib/*/site-packages/pgbloomfilter/py.typed"))
    check_examples(python, readme_section(None) + readme_section("Guard"), db, tmp_path)


def test_recipe(db, tmp_path):
    recipe = section(ROOT / "docs/recipes.md", "Guard a cache")
    check_examples(sys.executable, recipe, db, tmp_path, PYTHONPATH=str(PACKAGE / "src"))
