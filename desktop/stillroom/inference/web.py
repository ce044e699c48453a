"""Web search, through a SearXNG or Tavily address that the user set."""

import asyncio
import ssl
from urllib.parse import urldefrag

import httpx

from stillroom.core.chats import Outcome
from stillroom.core.errors import BadInput, StillroomError
from stillroom.core.policy import require
from stillroom.core.settings import Settings
from stillroom.core.wording import shortened
from stillroom.inference.keys import server_key

MOST_RESULTS = 6


async def search_the_web(query: str, settings: Settings) -> Outcome:
    require("web search")
    if not settings.search_address:
        raise BadInput("Web search is off.")
    url = f"{settings.search_address.rstrip('/').removesuffix('/search')}/search"
    verify = await asyncio.to_thread(ssl.create_default_context)
    try:
        async with httpx.AsyncClient(timeout=30, verify=verify, trust_env=False) as client:
            if settings.search_kind == "tavily":
                key = await asyncio.to_thread(server_key, settings.search_address, "STILLROOM_SEARCH_KEY")
                response = await client.post(
                    url,
                    json={"query": query, "max_results": MOST_RESULTS},
                    headers={"Authorization": f"Bearer {key}".strip()},
                )
            else:
                response = await client.get(url, params={"q": query, "format": "json"})
        found = {urldefrag(item["url"]).url: item for item in reversed(response.raise_for_status().json()["results"])}
        order = dict.fromkeys(urldefrag(item["url"]).url for item in response.json()["results"])
    except httpx.HTTPStatusError as error:
        hint = (
            " SearXNG has to allow the json format."
            if error.response.status_code == 403 and settings.search_kind == "searxng"
            else ""
        )
        raise StillroomError(f"The search service answered {error.response.status_code}.{hint}") from None
    except (httpx.HTTPError, ValueError, KeyError, TypeError):
        raise StillroomError("The search service cannot be reached, or does not answer as one does.") from None
    pages = [(address, shortened(str(found[address].get("title") or address), 100)) for address in order][:MOST_RESULTS]
    text = "\n".join(f"{title}: {shortened(str(found[address].get('content') or ''), 300)}" for address, title in pages)
    return Outcome(text=text or "Nothing was found.", addresses=pages)
