import json
from http.client import HTTPConnection
from queue import Queue
from urllib.parse import urlsplit

import psutil
import pytest

from biocore import Recording
from biocore.viewer.server import Viewer
from biocore.viewer.sources import memory_source
from biocore.viewer.tool import Tool


class NoLayers:
    def row(self):
        return {}


@pytest.fixture(scope="module")
def viewer():
    tool = Tool("plain", "biocore.viewer", (), lambda source, parts: NoLayers())
    with Viewer(tool, [memory_source([Recording([0.0, 1.0], 100)])]) as viewer:
        yield viewer


def request(viewer, path, body=None, **headers):
    """Return the status and the text. `{token}` in the path stands for the viewer's own."""
    address = urlsplit(viewer.url)
    connection = HTTPConnection(address.hostname, address.port)
    path = path.format(token=address.path.strip("/"))
    connection.request("POST" if body else "GET", path, body, headers)
    response = connection.getresponse()
    text = response.read().decode()
    connection.close()
    return response.status, text


def test_it_listens_on_the_loopback_address_only(viewer):
    port = urlsplit(viewer.url).port
    own = [one.laddr for one in psutil.Process().net_connections() if one.status == "LISTEN"]
    assert [address.ip for address in own if address.port == port] == ["127.0.0.1"]


@pytest.mark.parametrize("path", ["/", "/app.js", "/api/about", "/wrong/", "/{token}x/api/about"])
def test_a_request_without_the_token_is_refused(viewer, path):
    assert request(viewer, path)[0] == 403
    assert request(viewer, path, "{}")[0] == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.org"},
        {"Host": "localhost.example.org"},
        {"Host": "example.org", "Origin": "http://example.org"},
        {"Origin": "https://example.org"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_another_host_or_origin_is_refused_even_with_the_token(viewer, headers):
    assert request(viewer, "/{token}/", **headers)[0] == 403
    assert request(viewer, "/{token}/api/about", "{}", **headers)[0] == 403


def test_its_own_page_is_answered_also_through_a_tunnel(viewer):
    assert request(viewer, "/{token}/")[0] == 200
    tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert json.loads(request(viewer, "/{token}/api/about", "{}", **tunnel)[1])["nFiles"] == 1


def test_it_reads_only_the_files_that_it_was_given(viewer, tmp_path):
    other = tmp_path / "other.csv"
    other.write_text("time,II\n0,1\n1,2\n")
    status, text = request(viewer, "/{token}/api/recording", json.dumps({"file": str(other)}))
    assert (status, json.loads(text)) == (400, {"error": "this viewer was not given that file"})
    assert request(viewer, "/{token}/../server.py")[0] == 404


def test_the_browser_gets_an_address_that_works_once(viewer, monkeypatch):
    opened = Queue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    viewer.open_browser()
    path = urlsplit(opened.get(timeout=30)).path
    assert path.strip("/") not in viewer.url
    assert [request(viewer, path)[0] for _ in range(2)] == [307, 403]
