"""Imported once, by the process that runs are forked from. Nothing here may start a thread."""
# ruff: noqa: F401

import gc

import genai_prices.data
import openai.resources.chat
import prefect.task_engine
import slugify
import sqlalchemy.dialects.sqlite

import sayonce.llm.server
import sayonce.runtime.encoder
import sayonce_flows.calendar.backlog
import sayonce_flows.calendar.run
import sayonce_flows.local.worker
import sayonce_flows.pictures.flow
import sayonce_flows.write

gc.freeze()  # or each run would copy these pages, by collecting garbage in them
