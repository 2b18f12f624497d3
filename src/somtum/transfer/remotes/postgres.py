"""A team's mailbox: one table of files in PostgreSQL, for any number of projects."""

from typing import Any
from urllib.parse import unquote

from somtum.core.errors import RemoteError, SettingsError
from somtum.core.text import strings
from somtum.core.text.redaction import passwords_in, without_password
from somtum.transfer.remotes.mailbox import Mailbox

_CREATE = """DO $$ BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('somtum_files'));
    IF to_regclass('somtum_files') IS NULL THEN
        CREATE TABLE somtum_files (project text, name text, content bytea NOT NULL, PRIMARY KEY (project, name));
    END IF;
END $$"""


class PostgresMailbox(Mailbox):
    def __init__(self, url: str, project_id: str) -> None:
        try:
            import psycopg
        except ImportError:
            raise SettingsError(
                "A PostgreSQL remote needs the `postgres` extra: pip install '.[postgres]' in a clone."
            ) from None
        self.label, self._url, self._project = without_password(url), url, project_id
        self._error = psycopg.Error
        try:
            self._connection = psycopg.connect(
                url, autocommit=True, connect_timeout=15, client_encoding="utf8"
            )
        except psycopg.Error as error:
            raise self._failure(error) from None
        self._run(_CREATE)

    def _failure(self, error: Exception) -> RemoteError:
        said = str(error)
        for password in passwords_in(self._url):
            # An unescaped @ makes part of the password pass for a host, which the error then names.
            parts = password.replace("/", "@").split("@")
            for part in filter(None, (password, unquote(password), *parts)):
                said = said.replace(part, "***")
        return RemoteError(self.label, strings.one_line(said)[:300])

    def _run(self, sql: str, *parameters: object) -> list[Any]:
        try:
            cursor = self._connection.execute(
                sql, (self._project, *parameters) if "%s" in sql else None
            )
            return cursor.fetchall() if cursor.description else []
        except self._error as error:
            raise self._failure(error) from None

    def listing(self) -> dict[str, int]:
        return dict(self._run("SELECT name, length(content) FROM somtum_files WHERE project = %s"))

    def read(self, name: str) -> bytes | None:
        rows = self._run("SELECT content FROM somtum_files WHERE project = %s AND name = %s", name)
        return bytes(rows[0][0]) if rows else None

    def write(self, name: str, content: bytes, temporary: str) -> None:
        sql = "INSERT INTO somtum_files VALUES (%s, %s, %s)"
        sql += " ON CONFLICT (project, name) DO UPDATE SET content = excluded.content"
        self._run(sql, name, content)

    def remove(self, name: str) -> None:
        self._run("DELETE FROM somtum_files WHERE project = %s AND name = %s", name)

    def close(self) -> None:
        self._connection.close()
