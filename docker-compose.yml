# The service on PostgreSQL: `docker compose up`. The database publishes no port; to replace its
# default password, set POSTGRES_PASSWORD before the first start.
# Without SHORTLIST_API_KEY, the first key is shown once, in `docker compose logs shortlist`.
services:
  shortlist:
    build: .
    restart: unless-stopped
    environment:
      SHORTLIST_DATABASE_URL: postgresql+psycopg://shortlist@postgres:5432/shortlist
      # Kept out of the URL, where it would need escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:-shortlist}
      SHORTLIST_API_KEY: ${SHORTLIST_API_KEY:-}
      SHORTLIST_PUBLIC_URL: ${SHORTLIST_PUBLIC_URL:-}
      SHORTLIST_TRUSTED_PROXIES: ${SHORTLIST_TRUSTED_PROXIES:-}
      SHORTLIST_METRICS_TOKEN: ${SHORTLIST_METRICS_TOKEN:-}
    ports:
      # Loopback only. SHORTLIST_BIND=0.0.0.0 lets other machines in.
      - "${SHORTLIST_BIND:-127.0.0.1}:8000:8000"
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: shortlist
      POSTGRES_DB: shortlist
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-shortlist}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that initialises the volume listens on its socket alone.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "shortlist"]
      interval: 3s
      retries: 20

volumes:
  database:
