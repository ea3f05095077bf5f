"""The proxy and the trusted certificates for one server, from the usual variables."""

import os
import ssl
from contextlib import suppress
from ipaddress import ip_address, ip_network
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from calibrate.core.errors import InputError
from calibrate.core.library_wording import recognized
from calibrate.core.messages import msg
from calibrate.judges.config import is_address

PROXY_HINT = msg("Check HTTPS_PROXY and HTTP_PROXY, or list this server in NO_PROXY.")
PROXY_LOGIN_HINT = msg("The proxy wants a login, as in HTTPS_PROXY=http://name:password@host:port.")
CERTIFICATE_HINT = msg("If your network has its own authority, name its PEM file in SSL_CERT_FILE.")


def proxy_for(url: str) -> str | None:
    """The proxy through which `url` is reached. This machine itself needs none."""
    parts, proxies = urlsplit(url), getproxies()
    scheme = parts.scheme if proxies.get(parts.scheme) else "all"
    proxy = proxies.get(scheme)
    if not proxy or _is_direct(parts.hostname or "", proxies.get("no", "")):
        return None
    if proxy_bypass(parts.netloc):
        return None
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    if not is_address(proxy):
        what = msg("a SOCKS proxy") if proxy.lower().startswith("socks") else msg("no address")
        raise InputError(
            msg(
                "{given}_PROXY names {what}, and calibrate needs an HTTP proxy. Set "
                "{scheme}_PROXY to one, such as http://127.0.0.1:7890 (most SOCKS programs also "
                "offer that), or add {hostname} to NO_PROXY.",
                given=scheme.upper(),
                what=what,
                scheme=parts.scheme.upper(),
                hostname=parts.hostname,
            )
        )
    return proxy


def _is_direct(host: str, no_proxy: str) -> bool:
    """Loopback, and the forms of NO_PROXY that `proxy_bypass` does not read."""
    entries = [entry.strip().lower() for entry in no_proxy.split(",")]
    domains = [entry[1:] for entry in entries if entry.startswith("*")]
    if f".{host}".endswith((".localhost", *domains)):
        return True
    for network in ("127.0.0.0/8", "0.0.0.0", "::1", *entries):
        with suppress(ValueError):
            if ip_address(host) in ip_network(network, strict=False):
                return True
    return False


def trusted_certificates(*urls: str | None) -> ssl.SSLContext:
    """The system's or those of SSL_CERT_FILE, and those that Requests and curl are told of."""
    if not any(url and url.startswith("https:") for url in urls):
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # Loading them takes 30 ms.
    from httpx2 import create_ssl_context

    variable = "SSL_CERT_FILE"
    try:
        context = create_ssl_context()
        for variable in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
            if path := os.environ.get(variable):
                context.load_verify_locations(*((None, path) if Path(path).is_dir() else (path,)))
    except OSError as error:
        raise InputError(
            msg(
                "{variable} must name a PEM file of certificates, and {path} cannot be read as "
                "one: {cause}.",
                variable=variable,
                path=os.environ.get(variable),
                cause=recognized(error.strerror),
            )
        ) from None
    return context
