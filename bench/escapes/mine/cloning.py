"""Where a product's history comes from."""

from escapes.git.clone import is_url, sync_clone
from escapes.git.repo import Repo
from escapes.mine.github.addresses import web_url
from escapes.mine.github.credentials import credentials
from escapes.records.config import Product
from escapes.workspace.layout import Workspace


def clone_product(workspace: Workspace, product: Product) -> Repo:
    destination = workspace.clone(product.repo)
    if product.clone and not is_url(product.clone):
        return sync_clone(str(workspace.resolve(product.clone)), destination, product=product.repo)
    github = web_url(workspace.config.github.api_url)
    url = product.clone or f"{github}/{product.repo}.git"
    token = credentials(workspace) if url.lower().startswith(f"{github}/") else None
    return sync_clone(url, destination, token() if token else None)
