FROM node:22-bookworm-slim AS dashboard
WORKDIR /src/frontend
COPY frontend/package.json frontend/package-lock.json frontend/.npmrc ./
RUN npm ci --no-audit --no-fund
COPY frontend/ ./
RUN npm run build

FROM golang:1.24-bookworm AS agents
WORKDIR /src
COPY Makefile ./
COPY make/packages.mk make/
COPY agent/ agent/
RUN make backend/tunediff/server/downloads/SHA256SUMS

FROM python:3.11-slim-bookworm
WORKDIR /opt/tunediff
COPY requirements.txt ./
RUN pip install --no-cache-dir -r requirements.txt
COPY pyproject.toml README.md LICENSE ./
COPY migrations/ migrations/
COPY backend/tunediff/ backend/tunediff/
COPY --from=dashboard /src/backend/tunediff/server/web/ backend/tunediff/server/web/
COPY --from=agents /src/backend/tunediff/server/downloads/ backend/tunediff/server/downloads/
RUN pip install --no-cache-dir --no-deps --editable . \
    && useradd --system --create-home --home-dir /var/lib/tunediff tunediff

USER tunediff
ENV TUNEDIFF_DATA_DIR=/var/lib/tunediff PYTHONUNBUFFERED=1
EXPOSE 8000
CMD ["tunediff", "serve", "--host", "0.0.0.0", "--port", "8000"]
