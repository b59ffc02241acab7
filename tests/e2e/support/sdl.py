"""Deployment files, as tenants write them."""

import yaml

SECRET = "hunter2-do-not-send"
PAIR = {"group": "pair0"}
CAPABLE = {"capabilities/gpu-interconnect": "true"}


def sdl_document(cpu=1, memory="1Gi", storage="1Gi", gpus=0, models=("a100",), count=1,
                 amount=1000000, denom="uact", name="web"):
    """One service, with secrets. No models means any of the vendor's."""
    resources = {"cpu": {"units": cpu}, "memory": {"size": memory}, "storage": {"size": storage}}
    if gpus:
        cards = [{"model": model} for model in models] or None
        resources["gpu"] = {"units": gpus, "attributes": {"vendor": {"nvidia": cards}}}
    service = {
        "image": f"registry.example/{SECRET}",
        "env": [f"PASSWORD={SECRET}"],
        "credentials": {"host": "registry.example", "username": "me", "password": SECRET},
        "expose": [{"port": 80, "to": [{"global": True}]}],
    }
    return {
        "version": "2.0",
        "services": {name: service},
        "profiles": {
            "compute": {name: {"resources": resources}},
            "placement": {"anywhere": {"pricing": {name: {"denom": denom, "amount": amount}}}},
        },
        "deployment": {name: {"anywhere": {"profile": name, "count": count}}},
    }


def sdl(**figures):
    return yaml.safe_dump(sdl_document(**figures), sort_keys=False)


def profile(arch=None, gpus=0, cpu=1, **gpu_attributes):
    resources = {"cpu": {"units": cpu} | ({"attributes": {"arch": arch}} if arch else {}),
                 "memory": {"size": "1Gi"}, "storage": {"size": "1Gi"}}
    if gpus or gpu_attributes:
        attributes = {"vendor": {"nvidia": [{"model": "a100"}]}} | gpu_attributes
        resources["gpu"] = {"units": gpus, "attributes": attributes}
    return {"resources": resources}


def linked(form=PAIR, gpus=1, **more):
    return profile(gpus=gpus, interconnect=form, **more)


def sdl_of(*profiles, count=1, attributes=CAPABLE, version="2.0", tees=(), placement=(),
           **sections):
    """A service for each profile. Equal ones share it."""
    uses = {f"s{at}": f"p{profiles.index(one)}" for at, one in enumerate(profiles)}
    services = {name: {"image": "app"} for name in uses}
    for service, tee in zip(services.values(), tees):
        service["params"] = {"tee": tee}
    pricing = {name: {"denom": "uact", "amount": 100000} for name in uses.values()}
    return yaml.safe_dump({
        "version": version,
        "services": services,
        "profiles": {
            "compute": dict(zip(uses.values(), profiles)),
            "placement": {"dc": {"attributes": attributes, "pricing": pricing} | dict(placement)}},
        "deployment": {name: {"dc": {"profile": uses[name], "count": count}} for name in uses},
    } | sections)
