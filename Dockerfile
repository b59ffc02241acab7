FROM debian:12-slim AS build
WORKDIR /src
# The compiler and libraries are a layer of their own, which a change to the source keeps.
COPY scripts/lib/packages.sh scripts/lib/
RUN bash -c 'source scripts/lib/packages.sh && install_build_packages'
COPY . .
RUN scripts/package

FROM debian:12-slim
COPY --from=build /src/build/*.deb /tmp/
# The package names the libraries to install. Its token must go, or every container would share it.
RUN apt-get update -qq \
 && apt-get install -y -qq --no-install-recommends /tmp/*.deb \
 && rm -rf /tmp/*.deb /var/lib/apt/lists/* /etc/bidgate/token
USER 65532:65532
ENV BIDGATE_CONFIG=/etc/bidgate/bidgate.yaml
EXPOSE 8480
ENTRYPOINT ["bidgate"]
CMD ["serve", "--config", "/etc/bidgate/bidgate.yaml"]
