"""Django's settings. `arena.web.database` sets the variables that they read."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from arena.language import ENGLISH, languages

_HERE = Path(__file__).parent
_LOOPBACK = ["127.0.0.1", "localhost", "[::1]"]
_public = urlsplit(os.environ.get("ARENA_SITE_URL", ""))

SITE_FOLDER = Path(os.environ.get("ARENA_SITE_FOLDER", "site"))
SECRET_KEY = key.read_text("ascii").strip() if (key := SITE_FOLDER / "secret.key").exists() else ""
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": SITE_FOLDER / "site.sqlite",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # Transactions take turns, so a quota that is read in one still holds when it writes.
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON",
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_ace",
    "ninja",
    "arena.web",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "arena.web.turns.in_turn",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "arena.web.middleware.ContestMiddleware",
]
ROOT_URLCONF = "arena.web.urls"
TEMPLATES: list[dict[str, object]] = [
    {
        "BACKEND": "django.template.backends.jinja2.Jinja2",
        "DIRS": [_HERE / "templates"],
        "OPTIONS": {"environment": "arena.web.templating.environment"},
    },
    {"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True},  # For the API's page.
]
IS_LOCAL_TABLE = bool(os.environ.get("ARENA_SITE_LOCAL_TABLE"))
if IS_LOCAL_TABLE:
    ROOT_URLCONF = "arena.web.table.urls"
    TEMPLATES[0]["DIRS"] = [_HERE / "table" / "templates", _HERE / "templates"]
    SESSION_COOKIE_NAME = "table"  # Cookies ignore ports, and a site may be served on this machine too.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
LANGUAGE_CODE = ENGLISH
LANGUAGES = [(code, code) for code in languages()]
TIME_ZONE = "UTC"

AUTH_USER_MODEL = "web.Account"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"} for name in ("MinimumLength", "CommonPassword")
]
PASSWORD_RESET_TIMEOUT = 30 * 24 * 3600
"""How long an invitation's link lasts."""
LOGIN_URL = "login"
CSRF_FAILURE_VIEW = "arena.web.middleware.stale_form"
CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 100_000}}}

if _public.hostname:
    ALLOWED_HOSTS = [f"[{_public.hostname}]" if ":" in _public.hostname else _public.hostname, *_LOOPBACK]
    CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]
else:
    ALLOWED_HOSTS = ["*"] if os.environ.get("ARENA_SITE_ANY_HOST") else _LOOPBACK
if _public.scheme == "https":
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"dated": {"format": "%(asctime)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "level": "ERROR", "formatter": "dated"}},
    "root": {"handlers": ["stderr"]},
    "loggers": {"django": {"handlers": []}, "django.security.DisallowedHost": {"level": "CRITICAL"}},
}
