-- Takes the interpreter through recursion, errors (longjmp), coroutines and its compiler.
local words = {}
for i = 1, 20000 do words[i] = string.format("%x", i * 7919 % 10007) end
table.sort(words, function(a, b) return a > b end)
print(words[1], words[#words])

print(pcall(error, "thrown"))
local function endless(depth) return 1 + endless(depth + 1) end
print((pcall(endless, 0)))

local next_word = coroutine.wrap(function()
  for _, word in ipairs(words) do coroutine.yield(word) end
end)
for _ = 1, 100 do next_word() end
print(next_word())

print(load("return " .. #table.concat(words):gsub("%d", ""))())
