"""The models that a user can pick, and the providers behind them. No key is ever sent back."""

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field, SecretStr

from tagtalk.chat import Workspace, models
from tagtalk.chat.providers import Check, Providers, ProviderState
from tagtalk.web.limits import run_place
from tagtalk.web.users import CurrentUser, User


class Models(BaseModel):
    models: list[models.Choice]
    choice: str | None = Field(description="Your default.")
    automatic: str = Field(description="What is used if you have none.")
    fixed: str | None = Field(description="The server's --model, which comes before your default.")


class Chosen(BaseModel):
    spec: str | None = Field(max_length=300)


class Login(BaseModel):
    address: str | None = Field(None, description="Only an administrator can give another.")
    key: SecretStr | None = None

    @property
    def plain_key(self) -> str | None:
        return None if self.key is None else self.key.get_secret_value()


class ProviderChange(Login):
    models: list[str] | None = None


def router(workspace: Workspace, model: str | None) -> APIRouter:
    routes = APIRouter()

    def providers(user: User) -> Providers:
        return Providers(workspace.desk(user.name, user.is_admin))

    @routes.get("/models")
    def list_models(user: CurrentUser) -> Models:
        """The models that you can use now. No provider is asked."""
        return Models(
            models=models.choices(workspace.desk(user.name, user.is_admin)),
            choice=workspace.store.setting("model", user.name) or None,
            automatic=models.automatic_spec(),
            fixed=model and models.as_shown(model, user.name),
        )

    @routes.put("/models/choice", status_code=204)
    def choose_model(chosen: Chosen, user: CurrentUser) -> None:
        """Saves your default model. Null undoes the choice."""
        models.choose(workspace.desk(user.name, user.is_admin), chosen.spec)

    @routes.get("/settings/providers")
    def list_providers(user: CurrentUser) -> list[ProviderState]:
        """Each provider's address, your models, and where your key comes from."""
        return providers(user).listed()

    @routes.patch("/settings/providers/{kind}")
    def change_provider(kind: str, change: ProviderChange, user: CurrentUser) -> ProviderState:
        """What is left out stays. An empty key removes yours; an empty address is the usual one."""
        return providers(user).save(kind, change.address, change.plain_key, change.models)

    @routes.post("/settings/providers/{kind}/test", dependencies=[Depends(run_place)])
    def test_provider(kind: str, login: Login, user: CurrentUser) -> Check:
        """Fetches the provider's models, with what is given or else saved. Nothing is saved."""
        return providers(user).check(kind, login.address, login.plain_key)

    return routes
