import pytest

from grader.settings import Settings


@pytest.mark.parametrize(
    ("site_url", "listening", "links"),
    [
        (None, "http://0.0.0.0:8000", "http://127.0.0.1:8000"),
        (None, "http://[::]:8000", "http://[::1]:8000"),
        (None, "http://10.0.0.0:81", "http://10.0.0.0:81"),
        ("https://grader.example.edu", "http://0.0.0.0:8000", "https://grader.example.edu"),
    ],
)
def test_links_start_with_an_address_that_a_browser_opens(site_url, listening, links):
    assert Settings(site_url=site_url).listening_at(listening).address == links
