"""Create the first tables"""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "answers",
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("task", sa.BigInteger(), nullable=False),
        sa.Column("worker_id", sa.Integer(), nullable=False),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("pair", sa.BigInteger(), nullable=False),
        sa.Column("value", sa.Double()),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("seconds", sa.Double()),
        sa.Column("answered_at", sa.Double(), nullable=False),
        sa.Column("withdrawn_at", sa.Double()),
        sa.CheckConstraint(
            "(withdrawn_at IS NOT NULL) = (status IN ('undone', 'voided'))",
            name=op.f("ck_answers_withdrawn_at"),
        ),
        sa.CheckConstraint(
            "status IN ('counted', 'skipped', 'late', 'undone', 'voided')",
            name=op.f("ck_answers_status"),
        ),
        sa.PrimaryKeyConstraint("job_id", "task", "worker_id", "attempt", name="pk_answers"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "ix_answers_counted",
        "answers",
        ["job_id", "task"],
        unique=True,
        sqlite_where=sa.text("status = 'counted'"),
        postgresql_where=sa.text("status = 'counted'"),
    )
    op.create_index("ix_answers_pair_worker_id", "answers", ["pair", "worker_id"])

    op.create_table(
        "leases",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("task", sa.BigInteger(), nullable=False),
        sa.Column("worker_id", sa.Integer(), nullable=False),
        sa.Column("leased_at", sa.Double(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.Column("ended_at", sa.Double()),
        sa.Column("ended_by", sa.Text()),
        sa.CheckConstraint(
            "ended_by IN ('answered', 'handed_back', 'lapsed')", name=op.f("ck_leases_ended_by")
        ),
        sa.CheckConstraint(
            "(ended_at IS NULL) = (ended_by IS NULL)", name=op.f("ck_leases_ended_at")
        ),
        sa.PrimaryKeyConstraint("id", name="pk_leases"),
    )
    op.create_index(
        "ix_leases_held",
        "leases",
        ["worker_id"],
        sqlite_where=sa.text("ended_at IS NULL"),
        postgresql_where=sa.text("ended_at IS NULL"),
    )
    op.create_index("ix_leases_job_id_task_worker_id", "leases", ["job_id", "task", "worker_id"])

    op.create_table(
        "requesters",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("sign_in_name", sa.Text()),
        sa.Column("password_hash", sa.Text()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_requesters"),
        sa.UniqueConstraint("name", name="uq_requesters_name"),
        sa.UniqueConstraint("sign_in_name", name="uq_requesters_sign_in_name"),
    )
    op.create_table(
        "sign_in_attempts",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("name_hash", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_sign_in_attempts"),
    )
    op.create_index("ix_sign_in_attempts_expires_at", "sign_in_attempts", ["expires_at"])
    op.create_index("ix_sign_in_attempts_name_hash", "sign_in_attempts", ["name_hash"])

    op.create_table(
        "tasks",
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("purpose", sa.Text(), server_default="scored", nullable=False),
        sa.Column("left_item", sa.Integer(), nullable=False),
        sa.Column("right_item", sa.Integer(), nullable=False),
        sa.Column("candidate", sa.SmallInteger(), nullable=False),
        sa.Column("input", sa.Integer()),
        sa.Column("pair", sa.BigInteger(), nullable=False),
        sa.Column("state", sa.Text(), server_default="open", nullable=False),
        sa.Column("available_at", sa.Double(), server_default="0"),
        sa.Column("holder_id", sa.Integer()),
        sa.Column("skips", sa.SmallInteger(), server_default="0", nullable=False),
        sa.CheckConstraint(
            "(state = 'open') = (available_at IS NOT NULL)", name=op.f("ck_tasks_available_at")
        ),
        sa.CheckConstraint(
            "purpose IN ('scored', 'check', 'practice')", name=op.f("ck_tasks_purpose")
        ),
        sa.CheckConstraint(
            "state IN ('open', 'answered', 'abandoned')", name=op.f("ck_tasks_state")
        ),
        sa.PrimaryKeyConstraint("job_id", "number", name="pk_tasks"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "ix_tasks_open",
        "tasks",
        ["job_id", "round", "available_at", "number"],
        sqlite_where=sa.text("state = 'open'"),
        postgresql_where=sa.text("state = 'open'"),
    )

    op.create_table(
        "account_links",
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("public_id", sa.Text(), nullable=False),
        sa.Column("requester_id", sa.Integer()),
        sa.Column("invited_by", sa.Integer()),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.CheckConstraint(
            "(requester_id IS NULL) <> (invited_by IS NULL)", name=op.f("ck_account_links_purpose")
        ),
        sa.ForeignKeyConstraint(
            ["invited_by"], ["requesters.id"], name="fk_account_links_invited_by"
        ),
        sa.ForeignKeyConstraint(
            ["requester_id"], ["requesters.id"], name="fk_account_links_requester_id"
        ),
        sa.PrimaryKeyConstraint("token_hash", name="pk_account_links"),
        sa.UniqueConstraint("public_id", name="uq_account_links_public_id"),
    )
    op.create_table(
        "api_keys",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("public_id", sa.Text(), nullable=False),
        sa.Column("requester_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("key_hash", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("revoked_at", sa.Double()),
        sa.ForeignKeyConstraint(
            ["requester_id"], ["requesters.id"], name="fk_api_keys_requester_id"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_api_keys"),
        sa.UniqueConstraint("key_hash", name="uq_api_keys_key_hash"),
        sa.UniqueConstraint("public_id", name="uq_api_keys_public_id"),
    )
    op.create_index("ix_api_keys_requester_id", "api_keys", ["requester_id"])

    op.create_table(
        "jobs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("public_id", sa.Text(), nullable=False),
        sa.Column("requester_id", sa.Integer(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("instructions", sa.Text(), nullable=False),
        sa.Column("context", sa.JSON(none_as_null=True)),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("is_rehearsal", sa.Boolean(), nullable=False),
        sa.Column("n_items", sa.Integer(), nullable=False),
        sa.Column("scale", sa.JSON(none_as_null=True)),
        sa.Column("rules", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("seed", sa.BigInteger(), nullable=False),
        sa.Column("join_code", sa.Text(), nullable=False),
        sa.Column("task_key", sa.BigInteger(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("idempotency_key", sa.Text()),
        sa.Column("request_hash", sa.Text()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("finished_at", sa.Double()),
        sa.Column("deleted_at", sa.Double()),
        sa.CheckConstraint(
            "(finished_at IS NULL) = (status IN ('running', 'paused'))",
            name=op.f("ck_jobs_finished_at"),
        ),
        sa.CheckConstraint(
            "status IN ('running', 'paused', 'done', 'cancelled')", name=op.f("ck_jobs_status")
        ),
        sa.ForeignKeyConstraint(["requester_id"], ["requesters.id"], name="fk_jobs_requester_id"),
        sa.PrimaryKeyConstraint("id", name="pk_jobs"),
        sa.UniqueConstraint("join_code", name="uq_jobs_join_code"),
        sa.UniqueConstraint("public_id", name="uq_jobs_public_id"),
        sa.UniqueConstraint(
            "requester_id", "idempotency_key", name="uq_jobs_requester_id_idempotency_key"
        ),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_jobs_deleted",
        "jobs",
        ["id"],
        sqlite_where=sa.text("deleted_at IS NOT NULL"),
        postgresql_where=sa.text("deleted_at IS NOT NULL"),
    )
    op.create_index("ix_jobs_requester_id_id", "jobs", ["requester_id", "id"])

    op.create_table(
        "sessions",
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("requester_id", sa.Integer(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["requester_id"], ["requesters.id"], name="fk_sessions_requester_id"
        ),
        sa.PrimaryKeyConstraint("token_hash", name="pk_sessions"),
    )
    op.create_index("ix_sessions_expires_at", "sessions", ["expires_at"])
    op.create_index("ix_sessions_requester_id", "sessions", ["requester_id"])

    op.create_table(
        "uploads",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("public_id", sa.Text(), nullable=False),
        sa.Column("requester_id", sa.Integer(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("kept_until", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["requester_id"], ["requesters.id"], name="fk_uploads_requester_id"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_uploads"),
        sa.UniqueConstraint("address", name="uq_uploads_address"),
        sa.UniqueConstraint("public_id", name="uq_uploads_public_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_uploads_kept_until", "uploads", ["kept_until"])

    op.create_table(
        "batch_chunks",
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("first_task", sa.BigInteger(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("arrays", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="fk_batch_chunks_job_id"),
        sa.PrimaryKeyConstraint("job_id", "first_task", name="pk_batch_chunks"),
    )
    op.create_table(
        "earlier_comparisons",
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("left_item", sa.Integer(), nullable=False),
        sa.Column("right_item", sa.Integer(), nullable=False),
        sa.Column("value", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="fk_earlier_comparisons_job_id"),
        sa.PrimaryKeyConstraint("job_id", "position", name="pk_earlier_comparisons"),
    )
    op.create_table(
        "items",
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("public_id", sa.Text(), nullable=False),
        sa.Column("content", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="fk_items_job_id"),
        sa.PrimaryKeyConstraint("job_id", "position", name="pk_items"),
    )
    op.create_table(
        "job_media",
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("upload_id", sa.Integer()),
        sa.Column("url", sa.Text()),
        sa.CheckConstraint(
            "(upload_id IS NULL) <> (url IS NULL)", name=op.f("ck_job_media_source")
        ),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="fk_job_media_job_id"),
        sa.ForeignKeyConstraint(["upload_id"], ["uploads.id"], name="fk_job_media_upload_id"),
        sa.PrimaryKeyConstraint("job_id", "address", name="pk_job_media"),
    )
    op.create_index("ix_job_media_address", "job_media", ["address"])
    op.create_index("ix_job_media_upload_id", "job_media", ["upload_id"])

    op.create_table(
        "revisions",
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("plan", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("quote", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("result", sa.JSON(none_as_null=True)),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="fk_revisions_job_id"),
        sa.PrimaryKeyConstraint("job_id", "number", name="pk_revisions"),
    )
    op.create_table(
        "rounds",
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("crowd", sa.Text(), server_default="people", nullable=False),
        sa.Column("candidates", sa.Integer(), nullable=False),
        sa.Column("first_task", sa.BigInteger(), nullable=False),
        sa.Column("tasks", sa.Integer(), nullable=False),
        sa.Column("answered", sa.Integer()),
        sa.Column("decision", sa.JSON(none_as_null=True)),
        sa.Column("recall", sa.JSON(none_as_null=True)),
        sa.Column("opened_at", sa.Double()),
        sa.Column("closed_at", sa.Double()),
        sa.Column("closed_by", sa.Text()),
        sa.CheckConstraint(
            "(closed_at IS NULL) = (status IN ('opening', 'open'))",
            name=op.f("ck_rounds_closed_at"),
        ),
        sa.CheckConstraint(
            "status IN ('opening', 'open', 'closing', 'closed')", name=op.f("ck_rounds_status")
        ),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="fk_rounds_job_id"),
        sa.PrimaryKeyConstraint("job_id", "number", name="pk_rounds"),
    )
    op.create_index(
        "ix_rounds_unfinished",
        "rounds",
        ["job_id"],
        unique=True,
        sqlite_where=sa.text("status <> 'closed'"),
        postgresql_where=sa.text("status <> 'closed'"),
    )

    op.create_table(
        "shares",
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="fk_shares_job_id"),
        sa.PrimaryKeyConstraint("job_id", name="pk_shares"),
        sa.UniqueConstraint("code", name="uq_shares_code"),
    )
    op.create_table(
        "upload_chunks",
        sa.Column("upload_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["upload_id"], ["uploads.id"], name="fk_upload_chunks_upload_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("upload_id", "number", name="pk_upload_chunks"),
    )
    op.create_table(
        "webhooks",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("public_id", sa.Text(), nullable=False),
        sa.Column("requester_id", sa.Integer(), nullable=False),
        sa.Column("job_id", sa.Integer()),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("secret", sa.Text(), nullable=False),
        sa.Column("busy_until", sa.Double(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("disabled_at", sa.Double()),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="fk_webhooks_job_id"),
        sa.ForeignKeyConstraint(
            ["requester_id"], ["requesters.id"], name="fk_webhooks_requester_id"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_webhooks"),
        sa.UniqueConstraint("public_id", name="uq_webhooks_public_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_webhooks_job_id", "webhooks", ["job_id"])
    op.create_index("ix_webhooks_requester_id", "webhooks", ["requester_id"])

    op.create_table(
        "workers",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("public_id", sa.Text(), nullable=False),
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("name", sa.Text()),
        sa.Column("joined_at", sa.Double(), nullable=False),
        sa.Column("seen_at", sa.Double(), nullable=False),
        sa.Column("answered", sa.Integer(), server_default="0", nullable=False),
        sa.Column("look_after", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("exhausted_round", sa.Integer()),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="fk_workers_job_id"),
        sa.PrimaryKeyConstraint("id", name="pk_workers"),
        sa.UniqueConstraint("token_hash", name="uq_workers_token_hash"),
    )
    op.create_index("ix_workers_job_id", "workers", ["job_id"])

    op.create_table(
        "deliveries",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("public_id", sa.Text(), nullable=False),
        sa.Column("webhook_id", sa.Integer(), nullable=False),
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.Double()),
        sa.Column("outcome", sa.Text()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.CheckConstraint(
            "(due_at IS NOT NULL) = (status = 'pending')", name=op.f("ck_deliveries_due_at")
        ),
        sa.CheckConstraint(
            "status IN ('pending', 'delivered', 'failed')", name=op.f("ck_deliveries_status")
        ),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="fk_deliveries_job_id"),
        sa.ForeignKeyConstraint(
            ["webhook_id"], ["webhooks.id"], name="fk_deliveries_webhook_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_deliveries"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_deliveries_created_at", "deliveries", ["created_at"])
    op.create_index(
        "ix_deliveries_due",
        "deliveries",
        ["due_at"],
        sqlite_where=sa.text("due_at IS NOT NULL"),
        postgresql_where=sa.text("due_at IS NOT NULL"),
    )
    op.create_index("ix_deliveries_job_id", "deliveries", ["job_id"])
    op.create_index("ix_deliveries_webhook_id_id", "deliveries", ["webhook_id", "id"])
