apiVersion: v2
name: bidgate
description: Decides and prices an Akash provider's bids from the live state of its cluster
type: application
version: 0.1.0
appVersion: 0.1.0
