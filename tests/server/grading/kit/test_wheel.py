"""The kit's wheel, as a file."""

import sys
import zipfile
from pathlib import Path

import pytest

from dicecup_protocol import DicecupError
from dicecup_server.grading.kit.packing.contents import PACKAGES, imports_of, kit_files
from dicecup_server.grading.kit.packing.wheel import DEPENDENCIES, write_kit
from dicecup_server.records.settings import Settings
from tests.support.commands import dicecup, json_of


def test_the_kit_imports_its_dependencies_and_no_other_library():
    imported = {name.partition(".")[0] for source in kit_files().values() for name in imports_of(source)}
    assert imported - sys.stdlib_module_names - {*PACKAGES, "dicecup_kit"} == {
        name.replace("-", "_") for name in DEPENDENCIES
    }


@pytest.mark.slow
def test_the_wheel_is_the_same_each_time_and_a_name_that_pip_refuses_is_pointed_out():
    kit = json_of("kit")
    warning = dicecup("kit", "--output", "kit.whl").stderr
    assert Path(kit["path"]).read_bytes() == Path("kit.whl").read_bytes()
    assert f"rename it to {kit['path']}" in warning
    assert {entry.date_time[0] for entry in zipfile.ZipFile("kit.whl").infolist()} == {1980}


@pytest.mark.parametrize(("output", "cause"), [("kit.zip", "does not end in .whl"), ("no/kit.whl", "No such file")])
def test_a_bad_output_is_refused(output, cause):
    with pytest.raises(DicecupError, match=cause):
        write_kit(Path(output), Settings())
