"""A file of functions as a plug-in: a manifest, an OpenAPI description and a route for each."""

from typing import Any

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from fastmcp.tools import FunctionTool
from fastmcp.utilities.json_schema import dereference_refs
from pydantic import validate_call

from sayonce.research.tools.functions import FunctionFile
from sayonce.research.tools.manifests import MANIFEST
from sayonce.research.tools.tool import failure_of


def plugin_app(file: FunctionFile, keyed: bool) -> FastAPI:
    app = described_app(file.title, file.description or file.title, keyed)
    for tool in file.tools:
        _add_route(app, tool)
    return app


def described_app(title: str, purpose: str, keyed: bool, lifespan: Any = None) -> FastAPI:
    app = FastAPI(
        title=title, description=purpose, docs_url=None, redoc_url=None, lifespan=lifespan
    )
    auth = {"type": "service_http", "authorization_type": "bearer"} if keyed else {"type": "none"}

    @app.get(f"/{MANIFEST}", include_in_schema=False)
    def manifest(request: Request) -> dict[str, Any]:
        spec = str(request.url.replace(query="")).removesuffix(MANIFEST) + "openapi.json"
        return {
            "schema_version": "v1",
            "name_for_human": title,
            "name_for_model": "_".join(title.lower().split()),
            "description_for_human": purpose,
            "description_for_model": purpose,
            "auth": auth,
            "api": {"type": "openapi", "url": spec},
            "logo_url": "",
            "contact_email": "",
            "legal_info_url": "",
        }

    return app


def _add_route(app: FastAPI, tool: FunctionTool) -> None:
    """GET where a query can hold the arguments, since BMTools' agent sends nothing else."""
    schema, function = dereference_refs(tool.parameters), validate_call(tool.fn)
    properties = schema.get("properties", {})
    in_query = all(map(_fits_a_query, properties.values()))

    async def endpoint(request: Request) -> Any:
        try:
            return await function(**(request.query_params if in_query else await request.json()))
        except Exception as error:  # the caller's model reads what went wrong
            return JSONResponse({"error": failure_of(error)}, 400)

    parameters = [
        {"name": name, "in": "query", "required": name in schema.get("required", ()), "schema": own}
        for name, own in properties.items()
    ]
    body = {"required": True, "content": {"application/json": {"schema": schema}}}
    app.add_api_route(
        f"/{tool.name}",
        endpoint,
        methods=["GET" if in_query else "POST"],
        operation_id=tool.name,
        summary=tool.name.replace("_", " "),
        description=tool.description,
        openapi_extra={"parameters": parameters} if in_query else {"requestBody": body},
        response_model=None,
    )


def _fits_a_query(schema: dict[str, Any]) -> bool:
    if "anyOf" in schema:
        return all(map(_fits_a_query, schema["anyOf"]))
    if "enum" in schema:  # the text "1" is not the choice 1
        return schema.get("type") == "string"
    return "$ref" not in schema and schema.get("type") not in ("array", "object")
