"""Answers questions with tools, and keeps the passages that each answer rests on."""

from sayonce.research.agent.inquiry import Findings, investigate

__all__ = ["Findings", "investigate"]
