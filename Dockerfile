# The bot. docs/installing.md says how to run it.
FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/kernelgate \
    && /opt/kernelgate/bin/pip install --no-cache-dir -c requirements.txt .

FROM python:3.11-slim-bookworm
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home kernelgate \
    && install -d -o kernelgate -m 700 /data
COPY --from=build /opt/kernelgate /opt/kernelgate
ENV PATH=/opt/kernelgate/bin:$PATH PORT=8080 DATABASE_URL=sqlite:////data/kernelgate.db
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8080
HEALTHCHECK CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['PORT']), timeout=5); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
# tini reaps what git leaves behind.
ENTRYPOINT ["tini", "--"]
CMD ["kernelgate", "serve"]
