"""Deployment files, as tenants write them."""

import yaml

SECRET = "hunter2-do-not-send"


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
