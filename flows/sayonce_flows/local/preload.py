"""Imported once, by the process that runs are forked from. Nothing here may start a thread."""

import gc

import genai_prices.data  # noqa: F401
import slugify  # noqa: F401

import sayonce.llm.server
import sayonce.runtime.encoder  # noqa: F401
import sayonce_flows.local.worker
import sayonce_flows.write  # noqa: F401

gc.freeze()  # or each run would copy these pages, by collecting garbage in them
