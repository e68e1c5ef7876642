"""Imported once, by the process that runs are forked from. Nothing here may start a thread."""
# ruff: noqa: F401

import gc
import sqlite3

import anyio.streams.tls
import babel.localedata
import genai_prices.data
import httpx2
import PIL.Image
import prefect.task_engine
import prefect.utilities.visualization
import psutil
import pynvml
import slugify
import sqlalchemy.dialects.sqlite
import tokenizers
from prefect.client.schemas import actions, objects, responses, schedules
from prefect.events import filters, schemas

import sayonce.llm.metered
import sayonce.runtime.encoder
import sayonce_flows.calendar.backlog
import sayonce_flows.calendar.run
import sayonce_flows.local.worker
import sayonce_flows.pictures.flow
import sayonce_flows.write
from sayonce.templating import Templates

# Each of these imports more when it is first used.
PIL.Image.init()
httpx2.AsyncHTTPTransport(trust_env=False)
schedules.CronSchedule(cron="0 0 * * *")
Templates().compile_all()  # not a user's folder, to which files may yet be added
# Prefect builds each validator when it is first used, which would be once in every run.
for model in (
    actions.ArtifactCreate,
    actions.ArtifactUpdate,
    actions.FlowRunUpdate,
    actions.LogCreate,
    actions.StateCreate,
    filters.EventFilter,
    objects.Artifact,
    objects.FlowRun,
    objects.State,
    objects.TaskRun,
    objects.WorkPool,
    objects.WorkQueue,
    responses.DeploymentResponse,
    responses.OrchestrationResult,
    schemas.events.Event,
):
    model.model_rebuild()

gc.freeze()  # or each run would copy these pages, by collecting garbage in them
