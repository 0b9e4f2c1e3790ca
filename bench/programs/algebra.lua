-- Computer algebra: builds expression trees, differentiates them and prints them to strings.
math.randomseed(1)

local function node(op, left, right) return { op = op, left, right } end

local function expression(depth)
  if depth == 0 or math.random(8) == 1 then
    return math.random(2) == 1 and "x" or math.random(99)
  end
  return node(math.random(2) == 1 and "+" or "*", expression(depth - 1), expression(depth - 1))
end

local function add(a, b) return a == 0 and b or b == 0 and a or node("+", a, b) end
local function multiply(a, b) return (a == 0 or b == 0) and 0 or node("*", a, b) end

local function derive(e)
  if type(e) ~= "table" then return e == "x" and 1 or 0 end
  if e.op == "+" then return add(derive(e[1]), derive(e[2])) end
  return add(multiply(derive(e[1]), e[2]), multiply(e[1], derive(e[2])))
end

local function show(e)
  if type(e) ~= "table" then return tostring(e) end
  return "(" .. show(e[1]) .. e.op .. show(e[2]) .. ")"
end

local function compile(e)
  if type(e) ~= "table" then return function(x) return e == "x" and x or e end end
  local left, right = compile(e[1]), compile(e[2])
  if e.op == "+" then return function(x) return left(x) + right(x) end end
  return function(x) return left(x) * right(x) end
end

local history, checksum = {}, 0
for _ = 1, 6000 do
  local derivative = derive(expression(math.random(3, 7)))
  local entry = { tree = derivative, text = show(derivative), at = compile(derivative) }
  history[math.random(1000)] = entry
  checksum = (checksum * 31 + #entry.text + entry.at(3)) % 1000000007
end
print(checksum)
