"""The page's HTTP interface. It is not public, but what a release answered is still answered."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, Response
from pydantic import BaseModel, ConfigDict

from frog_envs import FrogError
from frog_envs.errors import shown
from frog_envs.printing import printable
from frog_play.samples import sample_picture
from frog_play.web.files import Filter
from frog_play.web.guard import MAX_UPLOAD, Guard
from frog_play.web.lobby import Lobby
from frog_play.web.queues import Queues
from frog_play.web.shelf import Refused

STATIC = Path(__file__).with_name("static")
# Stated here because the system's own table, on Windows, may call a script plain text.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_NO_TELEMETRY: Any = dict.fromkeys(("tracing", "metrics", "logs", "auto_configure"), False)

Json = dict[str, Any]
FilterQuery = Annotated[Filter, Depends()]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class NewGame(_Body):
    setup: str
    seats: list[str]
    names: list[str] = []


class Advance(_Body):
    step: int  # as the page last saw it, so that a second click or an old tab plays nothing


class MoveRequest(Advance):
    move: str


def create_app(lobby: Lobby) -> FastAPI:
    # Without the interactive docs, which load their scripts from other sites.
    app = FastAPI(openapi_url=None, telemetry=_NO_TELEMETRY)
    app.add_middleware(Guard)
    files = {file.name: file for file in STATIC.iterdir() if file.suffix in _MEDIA_TYPES}
    queues = Queues()

    @app.exception_handler(FrogError)
    def explain(request: Request, error: FrogError) -> Response:
        return JSONResponse({"error": printable(str(error))}, getattr(error, "status", 400))

    @app.exception_handler(RequestValidationError)
    def explain_shape(request: Request, error: RequestValidationError) -> Response:
        problem = error.errors()[0]
        return JSONResponse({"error": printable(f"{shown(problem['loc'][-1])}: {problem['msg']}")}, 400)

    @app.get("/")
    @app.get("/static/{name}")
    def static(name: str = "index.html") -> Response:
        if name not in files:
            raise Refused(404, "there is no such file")
        return FileResponse(files[name], media_type=_MEDIA_TYPES[files[name].suffix])

    @app.get("/api/menu")
    def menu() -> Json:
        return lobby.menu.to_json() | {"max_upload": MAX_UPLOAD}

    @app.get("/api/progress")
    async def progress() -> Json:
        return lobby.progress.to_json()

    @app.get("/api/pictures/{game}")
    def picture(game: str) -> Response:
        return Response(sample_picture(lobby.menu.game_named(game)), media_type=_MEDIA_TYPES[".svg"])

    @app.post("/api/games")
    def start(request: NewGame) -> Json:
        return lobby.start(request.setup, request.seats, request.names).view()

    @app.post("/api/files")
    async def open_file(request: Request, name: str = "the file") -> Json:
        file = await run_in_threadpool(lobby.open, await request.body(), name)
        return {"id": file.id, "count": file.count}

    @app.get("/api/files/{file_id}")
    def list_games(file_id: str, wanted: FilterQuery, after: int = 0) -> Json:
        return lobby.files.get(file_id).listing(wanted, after)

    @app.get("/api/files/{file_id}/totals")
    async def totals(connection: Request, file_id: str, wanted: FilterQuery) -> Json:
        file = lobby.files.get(file_id)
        with lobby.progress.of(f"Checking the games in {file.name}") as report:
            return await queues.run(connection, lambda: file.totals(wanted, report))

    @app.get("/api/files/{file_id}/neighbours")
    def neighbours(file_id: str, wanted: FilterQuery, number: int) -> Json:
        return lobby.files.get(file_id).neighbours(wanted, number)

    @app.post("/api/records")
    async def open_game(request: Request, number: int = 1) -> Json:
        file = await run_in_threadpool(lobby.open, await request.body(), "the file")
        return await run_in_threadpool(lambda: lobby.room(f"{file.id}.{number}").view(frame=0))

    @app.get("/api/games/{room_id}")
    def view(room_id: str, frame: int | None = None, seat: int | None = None) -> Json:
        room = lobby.room(room_id)
        room.cover()  # after a reload or a trip Back, anyone may be looking
        return room.view(frame, seat)

    @app.post("/api/games/{room_id}/uncover")
    def uncover(room_id: str, request: Advance) -> Json:
        room = lobby.room(room_id)
        room.uncover(request.step)
        return room.view()

    @app.post("/api/games/{room_id}/move")
    def move(room_id: str, request: MoveRequest) -> Json:
        room = lobby.room(room_id)
        room.play(request.move, request.step)
        return room.view()

    @app.post("/api/games/{room_id}/advance")
    async def advance(connection: Request, room_id: str, request: Advance) -> Json:
        def advanced() -> Json:
            room = lobby.room(room_id)
            room.advance(request.step)
            return room.view()

        return await queues.run(connection, advanced)

    @app.post("/api/games/{room_id}/resign")
    def resign(room_id: str) -> Json:
        room = lobby.room(room_id)
        room.resign()
        return room.view()

    @app.get("/api/games/{room_id}/hint")
    async def hint(connection: Request, room_id: str, step: int | None = None) -> Json:
        return await queues.run(connection, lambda: lobby.room(room_id).hint(step))

    @app.get("/api/games/{room_id}/record")
    def record(room_id: str) -> Response:
        room = lobby.room(room_id)
        disposition = f'attachment; filename="{room.story.game.name}.jsonl"'
        return Response(room.record(), 200, {"Content-Disposition": disposition}, "application/x-ndjson")

    @app.get("/api/games/{room_id}/review")
    async def review(connection: Request, room_id: str) -> Json:
        return await queues.run(connection, lambda: lobby.reviewed(room_id).to_json())

    @app.get("/api/games/{room_id}/review/{number}")
    def table_before(room_id: str, number: int) -> Json:
        return lobby.reviewed(room_id).table_before(number)

    return app
