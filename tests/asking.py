"""Plain questions through a real gateway, for tests that need calls but no article."""

import asyncio

from machines import open_jobs
from sayonce.llm.backend import Message
from sayonce.llm.gateway import Shape
from sayonce.llm.roles import open_gateway
from sayonce.llm.together import together
from sayonce.settings import load_settings


async def ask(job_id, questions=1):
    """One question, as a run begins, and then all the rest at once."""
    jobs = open_jobs()
    with jobs.holding(job_id):
        async with open_gateway(jobs, job_id, load_settings(), seed=0) as gateway:

            def question(number):
                message = Message(role="user", content=f"Question {number} of {job_id}")
                return gateway.ask("plan", message, shape=Shape(100), read=str, sample=number)

            await question(0)
            await together(map(question, range(1, questions)))


def ask_and_wait(job_id, questions=1):
    asyncio.run(ask(job_id, questions))
