TestTiny::test_eagle3:
  min_al: 2.1
TestLite::test_mtp_acceptance[nextn=1]:
  min_al: 1.6
TestLite::test_mtp_acceptance[nextn=2]:
  min_al: null
disagg::TestTiny::test_eagle3:
  min_al: 2.0
