#!/bin/bash
# Stands in for the stock script.
echo 1
