# Build from the project's root: docker build -f docker/Dockerfile -t driftvote .
FROM python:3.13-slim

COPY pyproject.toml pins.txt README.md /source/
COPY pipeline /source/pipeline
COPY generators /source/generators
RUN pip install --no-cache-dir --constraint /source/pins.txt "/source[avro]" \
    && useradd --create-home --uid 10001 driftvote \
    && install -d -o driftvote /home/driftvote/.cache

USER 10001
WORKDIR /home/driftvote
ENTRYPOINT ["driftvote"]
CMD ["--help"]
