apiVersion: v2
name: provider
description: Stands in for Akash's provider chart in tests, with its names, labels and price script.
version: 19.0.2
appVersion: 0.16.2
