-- For wrk: sends, in turn, the requests of the file that is its argument. NULs part them.
local requests, next_one = {}, 0

function init(arguments)
  for text in io.open(arguments[1]):read("*a"):gmatch("[^%z]+") do
    requests[#requests + 1] = text
  end
end

function request()
  next_one = next_one % #requests + 1
  return requests[next_one]
end
