# The same build as `pip install git+…`: see scripts/hatch_build.py.
FROM python:3.11-slim-bookworm AS wheel
COPY --from=node:22-bookworm-slim /usr/local/ /opt/node/
COPY --from=golang:1.24-bookworm /usr/local/go/ /opt/go/
ENV PATH=$PATH:/opt/node/bin:/opt/go/bin
COPY . /src
RUN pip wheel --no-deps --wheel-dir /dist /src

FROM python:3.11-slim-bookworm
COPY requirements.txt /opt/tunediff/
RUN pip install --no-cache-dir -r /opt/tunediff/requirements.txt
COPY --from=wheel /dist/ /opt/tunediff/
RUN pip install --no-cache-dir --no-deps /opt/tunediff/*.whl \
    && useradd --system --create-home --home-dir /var/lib/tunediff tunediff

USER tunediff
WORKDIR /var/lib/tunediff
ENV TUNEDIFF_DATA_DIR=/var/lib/tunediff PYTHONUNBUFFERED=1
EXPOSE 8000
CMD ["tunediff", "serve", "--host", "0.0.0.0", "--port", "8000"]
