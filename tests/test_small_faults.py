"""Small faults at the edges: a spelling of WGS 84, a late refusal and a needless import."""

import json
import subprocess
import sys

import pytest
from commands import refusal

from rendezvous.locator import DEMO_MAP
from rendezvous.maps.geojson import read_features


@pytest.mark.parametrize(
    "name", ["urn:ogc:def:crs:OGC:1.3:CRS84", "EPSG:4326", "http://www.opengis.net/def/crs/EPSG/0/4326"]
)
def test_geojson_may_name_wgs_84_in_any_form(tmp_path, name):
    path = tmp_path / "a.geojson"
    path.write_text(json.dumps({"crs": {"properties": {"name": name}}, "features": []}))
    assert read_features(path) == []


def test_a_report_with_no_folder_is_refused_before_any_row_is_scored(tmp_path):
    data, report = tmp_path / "a.jsonl", tmp_path / "absent" / "report.html"
    data.write_text('{"text": "a cafe", "start": [60.17, 24.94], "goal": [60.171, 24.94]}')
    assert "no folder" in refusal("evaluate", data, "--map", DEMO_MAP, "--system=stop", "--report", report)


def test_exporting_a_study_loads_no_plotting_library():
    script = "import sys, rendezvous.study.export; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
