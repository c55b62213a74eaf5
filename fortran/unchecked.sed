# Rewrites buffers.in for a compiler whose descriptors are not known, so that it passes addresses.
#
# The directives make it pass the address of whatever it is given. Each compiler reads its own:
# gfortran the first, ifx the second, and flang, Cray's and NVIDIA's the third.
/! integer$/ {
    s/type(\*)/integer(c_long_long)/
    s/(\.\.)//g
}
/! integers$/ s/type(\*)/integer(c_long_long)/
/^ *type(\*)/ {
    h
    s/.*:://
    s/(\.\.)//g
    s/.*/!GCC$ ATTRIBUTES NO_ARG_CHECK ::&\n!DEC$ ATTRIBUTES NO_ARG_CHECK ::&\n!DIR$ IGNORE_TKR&/
    G
}
s/(\.\.)/(*)/g
