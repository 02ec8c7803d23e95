"""How bots and commands alike reach an arena: through the environment's proxy, trusting the system's certificates."""

import re
import ssl
from functools import cache
from urllib.parse import urlsplit

from dicecup_protocol.addresses import API_PATH, PLAY_PATH, ArenaAddress
from dicecup_protocol.errors import DicecupError, quoted


@cache
def system_trust() -> ssl.SSLContext:
    import truststore

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def proxy_for(address: ArenaAddress) -> str | None:
    """From `https_proxy`, `http_proxy`, `all_proxy` and `no_proxy`. None for an arena on this machine."""
    if address.is_local:
        return None
    from urllib.request import getproxies, proxy_bypass

    proxies = getproxies()
    names = ("wss", "https", "all") if address.is_secure else ("ws", "http", "all")
    proxy = next((proxies[name] for name in names if name in proxies), None)
    if proxy is None or proxy_bypass(urlsplit(address.http).netloc):
        return None
    if proxy.startswith("socks"):
        raise DicecupError(
            f"Dicecup goes through HTTP proxies only; add {address.host} to no_proxy, or set https_proxy."
        )
    return proxy if "://" in proxy else f"http://{proxy}"


def redirected(address: ArenaAddress, target: str) -> DicecupError:
    """A redirect is never followed, since a token would go wherever it points."""
    new = re.sub(r"^ws", "http", re.split(f"{API_PATH}|{PLAY_PATH}/?$", target)[0])
    return DicecupError(f"{address.http} redirects to {quoted(new, 200)}; if that is the arena, give it as --url.")
