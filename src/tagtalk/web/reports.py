from fastapi import APIRouter

from tagtalk.chat import Workspace


def router(workspace: Workspace) -> APIRouter:
    return APIRouter()
