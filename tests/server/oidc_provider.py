"""Runs oidc-provider-mock, which uses names that Authlib has since moved."""

import runpy
from operator import attrgetter

from authlib.oauth2.rfc6749 import OAuth2Request

if __name__ == "__main__":
    for name in ("data", "redirect_uri"):
        setattr(OAuth2Request, name, property(attrgetter(f"payload.{name}")))
    runpy.run_module("oidc_provider_mock", run_name="__main__")
