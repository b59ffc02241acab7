---
from: a
bidpricescript: "ZWNobyA0Mgo="
node: ~
