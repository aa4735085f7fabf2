use chrono::NaiveDate;

#[test]
fn shifting_by_months_crosses_the_new_year() {
    let date = |y, m, d| NaiveDate::from_ymd_opt(y, m, d).unwrap();
    assert_eq!(chronoutil::shift_months(date(2019, 11, 5), 3), date(2020, 2, 5));
}
