FROM python:3.15-slim-bookworm

# The base image ships no bytecode, and nothing can write any later: the root is read-only.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libseccomp2 tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && python -m compileall -q -x '/(test|tests|site-packages)/' /usr/local/lib/python3.15

# A new volume takes the owner of the folder that it is mounted on.
RUN groupadd --gid 10001 grader \
    && useradd --uid 10001 --gid grader --no-create-home --home-dir /tmp grader \
    && install --directory --owner grader --group grader --mode 750 /secrets /spool \
    && install --directory /courses

# What a course declares beyond numpy, scipy and matplotlib, such as "pandas==2.3.1".
ARG PACKAGES=""
# chmod is for a checkout whose files only their owner may read.
RUN --mount=type=bind,target=/source \
    pip install --no-cache-dir --constraint /source/constraints.txt /source $PACKAGES \
    && chmod -R a+rX /usr/local/lib/python3.15/site-packages

USER 10001:10001
WORKDIR /courses
EXPOSE 8000
CMD ["grader", "serve", "--host", "0.0.0.0", "--port", "8000"]
