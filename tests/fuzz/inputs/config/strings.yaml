owners: {allow: [akash1a], allow_url: "http://u:p@h:1/x?key=1"}
server: {token_file: "a b"}
