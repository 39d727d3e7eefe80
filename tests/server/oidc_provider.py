"""Runs oidc-provider-mock. Its last release for Python 3.11 uses names that Authlib has since replaced."""

import runpy
from importlib.metadata import version
from operator import attrgetter

from authlib.oauth2.rfc6749 import OAuth2Request
from oidc_provider_mock import _app

if __name__ == "__main__":
    if version("oidc-provider-mock").startswith("0.3."):
        for name in ("data", "redirect_uri"):
            setattr(OAuth2Request, name, property(attrgetter(f"payload.{name}")))
        _app.OpenIDCode.get_client_claims = lambda self, _: {"iss": self.get_jwt_config(None)["iss"]}
        _app.OpenIDCode.resolve_client_private_key = lambda self, _: self.get_jwt_config(None)["key"]
    runpy.run_module("oidc_provider_mock", run_name="__main__")
