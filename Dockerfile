FROM python:3.12-slim AS build
WORKDIR /source
COPY pyproject.toml README.md ./
COPY app app
COPY migrations migrations
RUN python -m venv /opt/shortlist && /opt/shortlist/bin/pip install --no-cache-dir .

FROM python:3.12-slim
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /data shortlist \
    && install --directory --owner shortlist --group shortlist /data
COPY --from=build /opt/shortlist /opt/shortlist
ENV PATH=/opt/shortlist/bin:$PATH PYTHONUNBUFFERED=1
USER 10001:10001
# Without SHORTLIST_DATABASE_URL, the SQLite file is kept here.
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "from urllib.request import ProxyHandler, build_opener; build_opener(ProxyHandler({})).open('http://127.0.0.1:8000/healthz', timeout=4)"]
ENTRYPOINT ["shortlist"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
