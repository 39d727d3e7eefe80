"""Single sign-on by OpenID Connect: asking the provider who somebody is, and finding their account."""
