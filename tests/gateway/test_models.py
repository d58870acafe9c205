import genai_prices
import pytest

from escapes.errors import InputError
from escapes.gateway.model_env import Upstream, read_model_env
from escapes.gateway.models import Models
from escapes.gateway.prices import Tariff
from escapes.records.ledger import Usage
from support.workspaces import make_workspace

KEY = "sk-made-up-0123456789"


def models(tmp_path, env=f"ANTHROPIC_API_KEY={KEY}\nOPENAI_API_KEY={KEY}\n", **config):
    workspace = make_workspace(tmp_path, **config)
    if env:
        (tmp_path / "model.env").write_text(env)
    return Models.load(workspace, None)


def test_the_environment_is_never_used(tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", "http://ambient.invalid")
    with pytest.raises(InputError, match=r"needs ANTHROPIC_API_KEY in model\.env"):
        models(tmp_path, env=None).get("claude-opus-5-6")
    assert models(tmp_path).get("gpt-5.5").upstream.url == "https://api.openai.com/v1"


def test_a_file_that_was_named_must_exist(tmp_path):
    with pytest.raises(InputError, match=r"Can't read .*absent\.env"):
        Models.load(make_workspace(tmp_path), tmp_path / "absent.env")


@pytest.mark.parametrize(
    "text",
    [
        f"OPENAI_API_KEY={KEY}\nOPENAI_BASE_URL=http://localhost:8080/v1",
        f'\ufeff# keys\r\nexport OPENAI_API_KEY = "{KEY}" # mine\r\n\r\nOPENAI_BASE_URL=http://localhost:8080/\r\n',
        f"GITHUB_TOKEN=x\nANTHROPIC_API_KEY=\nOPENAI_API_KEY='{KEY} '\nOPENAI_BASE_URL=http://localhost:8080/v1/\n",
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    (tmp_path / "env").write_bytes(text.encode())
    assert read_model_env(tmp_path / "env") == {"OPENAI": Upstream("http://localhost:8080/v1", KEY)}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (KEY, "NAME=value"),
        (f"OPENAI_API_KEY: {KEY}", "NAME=value"),
        (f"OPENAI_APIKEY={KEY}", "unknown name"),
        ("OPENAI_API_BASE=http://localhost", "unknown name"),
        ("OPENAI_URL=http://localhost", "unknown name"),
        ("openai_base_url=http://localhost", "unknown name"),
        (f"ANTHROPIC_API_KEY={KEY}2", "set twice"),
        ("OPENAI_API_KEY=${OPENAI_API_KEY}", "never read"),
        (f"OPENAI_API_KEY=\u201c{KEY}\u201d", "not ASCII"),
        ("OPENAI_BASE_URL=localhost:8080", "not a URL"),
        (f"OPENAI_BASE_URL=https://me:{KEY}@example.invalid", "no password"),
    ],
)
def test_a_bad_line_is_named_and_not_quoted(tmp_path, line, cause):
    with pytest.raises(InputError, match=f"line 3: .*{cause}") as caught:
        models(tmp_path, f"ANTHROPIC_API_KEY={KEY}\n\n{line}\n")
    assert KEY not in str(caught.value)


def test_each_model_is_called_in_its_usual_protocol(tmp_path):
    prices = {"mine": {"input": 1, "output": 2}, "other": {"input": 1, "output": 2, "api": "messages"}}
    known = models(tmp_path, prices=prices)
    names = ["claude-opus-5-6", "gpt-5.5", "mine", "other"]
    assert [known.get(name).api for name in names] == ["messages", "responses", "chat", "messages"]


def test_an_unpriced_model_is_refused_with_the_remedy(tmp_path):
    with pytest.raises(InputError, match=r'add \[prices."mine"\]'):
        models(tmp_path).get("mine")


def test_the_users_price_wins_and_keeps_the_known_window(tmp_path):
    model = models(tmp_path, prices={"gpt-5.5": {"input": 1, "output": 2, "cache_read": 0.5}}).get("gpt-5.5")
    assert model.tariff.cost(Usage(input=3_000_000, cache_read=2_000_000, output=1_000_000)) == 4
    assert model.context_window == 1_000_000


@pytest.mark.parametrize("name", ["claude-opus-5-6", "claude-sonnet-4-5", "gpt-5.5", "gpt-6.3-astra"])
@pytest.mark.parametrize("tokens", [10_000, 200_000, 200_001, 272_001])
def test_costs_agree_with_genai_prices(name, tokens):
    theirs = genai_prices.Usage(
        input_tokens=tokens,
        output_tokens=700,
        cache_read_tokens=5000,
        cache_write_tokens=3000,
        cache_write_1h_tokens=1000,
    )
    ours = Usage(input=tokens, output=700, cache_read=5000, cache_write=3000, cache_write_1h=1000)
    assert Tariff.listed(name, None).cost(ours) == genai_prices.calc_price(theirs, name).total_price


@pytest.mark.parametrize(
    ("name", "api", "usd"),
    [("new", "messages", 12.5), ("gpt-6.3-astra", "responses", 12.5), ("new", "chat", 10)],
)
def test_a_price_that_leaves_out_cache_writes_does_not_take_them_for_cheap(tmp_path, name, api, usd):
    tariff = models(tmp_path, prices={name: {"input": 10, "output": 50}}).get(name, api).tariff
    written = {"input": 10**6, "output": 0, "cache_write": 10**6}
    assert tariff.cost(Usage(**written)) == usd
    assert tariff.cost(Usage(**written, cache_write_1h=10**6)) == (20 if api == "messages" else usd)


def test_a_regional_endpoint_costs_a_tenth_more():
    usage = Usage(input=100_000, output=10_000, cache_read=50_000)
    usual, regional = (
        Tariff.listed("gpt-5.5", f"https://{region}api.openai.com/v1") for region in ("", "eu.")
    )
    assert regional.cost(usage) * 10 == usual.cost(usage) * 11
