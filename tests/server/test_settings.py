import pytest

from grader.refusal import Refusal
from grader.settings import Settings, read_settings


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


def test_a_password_file_goes_into_its_url_and_a_missing_one_is_refused(tmp_path, monkeypatch):
    (file := tmp_path / "password").write_text("a@b/c\r\n")
    settings = Settings(database_url="postgresql://me:old@db:5432/x", database_password_file=file)
    assert settings.database_url == "postgresql://me:a%40b%2Fc@db:5432/x"
    monkeypatch.setenv("GRADER_METRICS_TOKEN_FILE", str(tmp_path / "absent"))
    with pytest.raises(Refusal, match=r"GRADER_METRICS_TOKEN_FILE .*cannot be read"):
        read_settings()
