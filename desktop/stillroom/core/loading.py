"""Large libraries take up to a second to import, which would stall the window."""

import asyncio
import importlib


async def load(*modules: str) -> None:
    """Import these modules of Stillroom's on a thread. An import statement after this costs nothing."""
    for module in modules:
        await asyncio.to_thread(importlib.import_module, f"stillroom.{module}")
