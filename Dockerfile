# The official PostgreSQL image, with the extension's files added:
#
#   docker build --pull --build-arg PG_MAJOR=17 -t postgres-bloomfilter .

ARG PG_MAJOR=18

FROM postgres:$PG_MAJOR AS build
COPY . /source
RUN ["/source/packaging/stage-image", "/staged"]

# The compiler and the headers stay behind, with any package that they upgraded.
FROM postgres:$PG_MAJOR
COPY --from=build /staged/ /
