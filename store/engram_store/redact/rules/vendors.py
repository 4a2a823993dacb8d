"""Secrets that give themselves away by their prefix."""

import re

from engram_store.redact.rules.rule import Rule
from engram_store.redact.rules.values import is_generated

# An escaped newline or a percent-encoded sign before a token ends in a letter or digit too.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=\[\dm)|(?<=[\[;]\d\dm))"
_DISCORD = r"[\w-]{20,26}\.[\w-]{6}\.[\w-]{27,40}"


def _token(name: str, prefixes: str, body: str, sample: str) -> Rule:
    """A token that is one of the prefixes and then the body. The sample is of the body."""
    starts = tuple(prefixes.split())
    pattern = f"{_WORD_START}(?P<secret>(?:{'|'.join(map(re.escape, starts))})(?P<body>{body}))"
    return Rule(name, starts, pattern, tuple(f"«{start}{sample}»" for start in starts), is_generated)


def _alnum(least: int) -> str:
    return f"[A-Za-z0-9]{{{least},}}"


def _base64(least: int) -> str:
    return f"[A-Za-z0-9+/_-]{{{least},}}={{0,2}}"


def _urlsafe(least: int) -> str:
    return rf"[\w-]{{{least},}}"


def _dotted(least: int) -> str:
    return rf"[\w-]{{{least},}}(?:\.[\w-]{{2,}})*"


def _hex(least: int) -> str:
    return f"[0-9a-f]{{{least},}}"


VENDOR_RULES = (
    # Models
    _token("anthropic-key", "sk-ant-", _urlsafe(20), "api03-{95}"),
    _token("openai-key", "sk-proj- sk-svcacct- sk-admin- sk-None-", _urlsafe(20), "{100}"),
    _token("openrouter-key", "sk-or-v1-", _alnum(32), "{64x}"),
    _token("api-key", "sk-", r"(?!ant-|proj-|svcacct-|admin-|None-|or-v1-)" + _urlsafe(20), "{48}"),
    _token("huggingface-token", "hf_ api_org_", _alnum(30), "{34}"),
    _token("groq-key", "gsk_", _alnum(40), "{52}"),
    _token("xai-key", "xai-", _alnum(40), "{80}"),
    _token("perplexity-key", "pplx-", _alnum(40), "{48}"),
    _token("replicate-token", "r8_", _alnum(30), "{37}"),
    _token("nvidia-key", "nvapi-", _urlsafe(40), "{64}"),
    _token("cerebras-key", "csk-", _alnum(40), "{48}"),
    _token("langsmith-key", "lsv2_pt_ lsv2_sk_", _urlsafe(32), "{32x}_{10x}"),
    _token("pinecone-key", "pcsk_", _urlsafe(40), "{6}_{63}"),
    _token("tavily-key", "tvly-", _urlsafe(24), "dev-{32}"),
    _token("wandb-key", "wandb_v1_", _urlsafe(40), "{77}"),
    _token("together-key", "tgp_v1_", _urlsafe(40), "{43}"),
    _token("fireworks-key", "fw_", _alnum(22) + r"\b", "3{23}"),
    _token("elevenlabs-key", "sk_", _hex(48), "{48x}"),
    _token("jina-key", "jina_", _urlsafe(50), "{60}"),
    _token("firecrawl-key", "fc-", r"[0-9a-f]{32}\b", "{32x}"),
    _token("e2b-key", "e2b_", _hex(40), "{40x}"),
    # Code hosts, registries and CI
    _token("github-token", "ghp_ gho_ ghu_ ghs_ ghr_", _alnum(20), "{36}"),
    _token("github-token", "github_pat_", r"\w{22,}", "{22}_{59}"),
    _token(
        "gitlab-token",
        "glpat- gldt- glrt- glptt- glcbt- gloas- glft- glagent- glffct- glimt- glsoat-",
        _dotted(20),
        "{20}",
    ),
    _token("gitlab-token", "GR1348941", _urlsafe(20), "{20}"),
    _token("sourcegraph-token", "sgp_", r"\w{40,}", "{16x}_{40x}"),
    _token("atlassian-token", "ATATT3 ATCTT3 ATBB", r"[\w=-]{28,}", "{180}={8U}"),
    _token("npm-token", "npm_", _alnum(30), "{36}"),
    _token("pypi-token", "pypi-", _urlsafe(50), "AgE{150}"),
    _token("rubygems-key", "rubygems_", _hex(40), "{48x}"),
    _token("clojars-token", "CLOJARS_", _alnum(60), "{60x}"),
    _token("nuget-key", "oy2", r"[a-z0-9]{43}\b", "{43x}"),
    _token("docker-token", "dckr_pat_ dckr_oat_", _urlsafe(20), "{27}"),
    _token("jfrog-token", "AKCp cmVmdGtu", _alnum(50), "{69}"),
    _token("circleci-token", "CCIPAT_ CCIPRJ_", r"\w{40,}", "{22}_{40x}"),
    _token("buildkite-token", "bkua_ bkct_", _dotted(30), "{40x}"),
    _token("sonar-token", "sqp_ squ_ sqa_", _hex(40), "{40x}"),
    # Clouds and hosting
    _token("aws-key", "AKIA ASIA ABIA ACCA", r"[A-Z0-9]{16}(?![A-Za-z0-9])", "{16U}"),
    _token("aws-key", "AKIA ASIA", r"[A-Z0-9]{16}[\s,:;|]{1,4}[A-Za-z0-9+/]{40}(?![\w+/])", "{16U},{40}"),
    _token("aws-token", "IQoJb3JpZ2lu FwoGZXIvYXdz ABSKQmVkcm9ja", _base64(60), "{200}"),
    _token("google-key", "AIza", _urlsafe(30), "{35}"),
    _token("google-key", "AQ.Ab", _urlsafe(40), "{48}"),
    _token("google-token", "ya29.", r"(?:c\.)?" + _dotted(20), "{100}"),
    _token("google-token", "GOCSPX- 1//0", _urlsafe(24), "{40}"),
    _token("alibaba-key", "LTAI", r"[A-Za-z0-9]{12,20}\b", "{20}"),
    _token("digitalocean-token", "dop_v1_ doo_v1_ dor_v1_", _alnum(40), "{64x}"),
    _token("cloudflare-token", "cfut_ cfat_ cfk_", _alnum(40), "{48}"),
    _token("heroku-key", "HRKU-", _urlsafe(30), "{60}"),
    _token("fly-token", "fo1_ fm1r_ fm1a_ fm2_", _base64(40), "{100}"),
    _token("netlify-token", "nfp_", _alnum(30), "{36}"),
    _token("vercel-token", "vcp_ vck_ vercel_blob_rw_", r"\w{24,}", "{56}"),
    _token("render-key", "rnd_", _alnum(24), "{28}"),
    _token("pulumi-token", "pul-", _hex(40), "{40x}"),
    _token("tailscale-key", "tskey-", _urlsafe(20), "auth-{12}-{32}"),
    _token("databricks-token", "dapi", _hex(32), "{32x}"),
    _token("supabase-key", "sbp_ sb_secret_", _urlsafe(24), "{40x}"),
    _token("planetscale-token", "pscale_tkn_ pscale_pw_ pscale_oauth_", _dotted(30), "{43}"),
    _token("neon-password", "npg_", _alnum(12), "{12}"),
    _token("aiven-password", "AVNS_", _urlsafe(16), "{19}"),
    _token("aws-token", "bedrock-api-key-", _base64(60), "{200}"),
    _token("clickhouse-key", "4b1d", r"(?![0-9a-f]{38})[A-Za-z0-9]{38}\b", "{38}"),
    _token("cloudflare-token", "v1.0-", r"[0-9a-f]{24}-" + _hex(100), "{24x}-{146x}"),
    _token("openshift-token", "sha256~", _urlsafe(43), "{43}"),
    _token("scalingo-token", "tk-us-", _urlsafe(48), "{48}"),
    _token("yandex-key", "AQVN", r"[\w-]{35,38}(?![\w+/=-])", "{36}"),
    _token("defined-networking-key", "dnkey-", _urlsafe(70), "{26}-{52}"),
    _token("infracost-key", "ico-", r"[A-Za-z0-9]{32}\b", "{32}"),
    _token("octopus-key", "API-", r"[A-Z0-9]{26,36}\b", "{26U}"),
    _token("harness-key", "pat. sat.", r"[\w-]{22}\.[A-Za-z0-9]{24}\.[A-Za-z0-9]{20}", "{22}.{24x}.{20}"),
    # Keepers of secrets
    _token("1password-key", "A3-", r"[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}\b", "{6U}-{11U}-{5U}-{5U}-{5U}"),
    _token("vault-token", "hvs. hvb. hvr.", _urlsafe(24), "{90}"),
    _token("doppler-token", "dp.pt. dp.st. dp.sa. dp.ct.", r"(?:[\w-]{1,35}\.)?" + _alnum(40), "{43}"),
    _token("1password-token", "ops_eyJ", _base64(60), "{250}"),
    _token("age-key", "AGE-SECRET-KEY-1", _alnum(50), "{58U}"),
    # Payments and shops
    _token("stripe-key", "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_", _alnum(16), "{24}"),
    _token("webhook-secret", "whsec_", _base64(24), "{32}"),
    _token("square-token", "sq0atp- sq0csp-", _urlsafe(22), "{43}"),
    _token("square-token", "EAAA", r"[\w-]{60}(?![\w+/=-])", "{60}"),
    _token("braintree-token", "access_token$production$", r"\w{16}\$\w{32}", "{16x}${32x}"),
    _token("shopify-token", "shpat_ shpca_ shppa_ shpss_", _alnum(32), "{32x}"),
    _token("flutterwave-key", "FLWSECK- FLWSECK_TEST-", _urlsafe(12), "{32x}-X"),
    _token(
        "plaid-token", "access-production- access-development-", r"[0-9a-f-]{36}", "{8x}-{4x}-{4x}-{4x}-{12x}"
    ),
    _token("easypost-key", "EZAK EZTK", _alnum(54), "{54}"),
    _token("shippo-token", "shippo_live_ shippo_test_", _alnum(40), "{40x}"),
    _token("duffel-token", "duffel_live_ duffel_test_", _urlsafe(43), "{43}"),
    # Messages and mail
    _token(
        "slack-token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxe- xoxo- xapp-", _urlsafe(16), "{12d}-{24}"
    ),
    _token("sendgrid-key", "SG.", r"[\w-]{16,32}\.[\w-]{30,}", "{22}.{43}"),
    _token("mailgun-key", "key-", r"[0-9a-z]{32}\b", "{32x}"),
    _token("resend-key", "re_", r"[A-Za-z0-9]{8}_[A-Za-z0-9]{24}\b", "{8}_{24}"),
    _token("twilio-key", " ".join(f"SK{digit:x}" for digit in range(16)), r"[0-9a-f]{31}\b", "{31x}"),
    _token("discord-token", "MT Nj Nz", _DISCORD, "{24}.{6}.{38}"),
    _token("meta-token", "EAA", r"[A-Za-z0-9]{90,}+(?![+/=])", "{180}"),
    _token("brevo-key", "xkeysib- xsmtpsib-", _urlsafe(60), "{64x}-{16}"),
    # Work tools and monitoring
    _token("linear-key", "lin_api_ lin_oauth_", _alnum(32), "{40}"),
    _token("notion-token", "ntn_ secret_", _alnum(40), "{43}"),
    _token("figma-token", "figd_", _urlsafe(32), "{40}"),
    _token("postman-key", "PMAK-", _urlsafe(50), "{24x}-{34x}"),
    _token("hubspot-token", "pat-na1- pat-na2- pat-eu1-", _urlsafe(36), "{8x}-{4x}-{4x}-{4x}-{12x}"),
    _token("dropbox-token", "sl.u. sl.B", _urlsafe(100), "{140}"),
    _token("sentry-token", "sntrys_ sntryu_", r"[\w+/=]{40,}", "{64x}"),
    _token("grafana-token", "glsa_ glc_", _base64(32), "{32}_{8x}"),
    _token("dynatrace-token", "dt0c01.", r"\w{24}\.\w{64}", "{24U}.{64U}"),
    _token("prefect-key", "pnu_ pnb_", _alnum(36), "{36}"),
    _token("newrelic-key", "NRAK- NRII-", _urlsafe(27), "{27U}"),
    _token("posthog-key", "phx_", _alnum(40), "{47}"),
    _token("mapbox-token", "sk.eyJ", _dotted(20), "{60}.{22}"),
    _token("adobe-secret", "p8e-", _urlsafe(32), "{32}"),
    _token("frameio-token", "fio-u-", _urlsafe(64), "{64}"),
    _token("readme-key", "rdme_", _alnum(70), "{70x}"),
    _token("typeform-token", "tfp_", _dotted(40), "{59}"),
    _token("intra42-secret", "s-s4t2ud- s-s4t2af-", _hex(64), "{64x}"),
    _token("settlemint-token", "sm_aat_ sm_pat_ sm_sat_", _alnum(16), "{16}"),
    _token("jwt", "ZXlKaGJHY2lPaU", _base64(60), "{120}"),  # encoded once more, as Kubernetes stores it
    _token("jwt", "eyJ", r"[\w-]{8,2000}+\.[\w-]{0,8}+(?:\.?[\w-]++)++", "{30}.eyJ{40}.{43}"),
    Rule(
        "telegram-token",
        (":aa",),
        r"(?<=\d{8}):(?P<secret>AA[\w-]{30,})",
        ("https://api.telegram.org/bot1234567890:«AA{33}»/getMe",),
    ),
    Rule(
        "mailchimp-key",
        tuple(f"-us{digit}" for digit in range(1, 10)),
        r"-us\d\d?\b",
        ("«{32x}»-us12",),
        behind=r"\b(?P<secret>[0-9a-f]{32})",
    ),
    Rule(
        "azure-secret",
        ("8Q~", "7Q~"),
        r"(?<=[\w~.]{3})[78]Q~(?P<secret>[\w~.-]{31,34})(?![\w~.-])",
        ("abc8Q~«{34}»",),
    ),
    Rule(
        "terraform-token",
        (".atlasv1.",),
        r"\.atlasv1\.(?P<secret>[\w=-]{50,})",
        ("abcdefghijklmn.atlasv1.«{67}»",),
    ),
    Rule(
        "webhook",
        ("hooks.slack.com/", "hooks.zapier.com/", "/api/webhooks/", ".office.com/webhook"),
        r"(?:hooks\.\w{5,6}\.com/[a-z]{1,12}|/api/webhooks/\d{15,20}|\.office\.com/webhook(?:b2)?)"
        r"/(?P<secret>(?P<body>[\w/@-]{16,}))",
        (
            "https://hooks.slack.com/services/«T{10U}/B{10U}/{24}»",
            "https://discord.com/api/webhooks/123456789012345678/«{68}»",
            "https://acme.webhook.office.com/webhookb2/«{32x}@{32x}/IncomingWebhook/{32x}»",
        ),
        is_generated,
    ),
)
