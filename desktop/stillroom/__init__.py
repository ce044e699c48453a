"""Stillroom: a desktop data analyst for computers that are never online."""

import os

__version__ = "0.1.0"

# LangGraph's tracing client obeys inherited variables and would upload every step. This runs before it can load.
for _name in ("LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2", "LANGSMITH_TRACING", "LANGSMITH_TRACING_V2"):
    os.environ[_name] = "false"
# onnxruntime would report its use to its makers, and tokenizers would start threads of its own.
os.environ |= {"ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "TOKENIZERS_PARALLELISM": "false"}
