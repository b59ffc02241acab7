from: akash1provider  # the wallet
bidpricescript: |
  ZWNobyA0
  Mgo=
attributes:
  - {key: region, value: "eu"}
