integer(c_int) function doubled(number) bind(c)
  use iso_c_binding
  integer(c_int), value :: number
  doubled = 2 * number
end function
